// Kernels that each ask something else of the device.
#include <sycl/sycl.hpp>
class box; class sheet; class lanes; class halves;
void submit(sycl::queue &q, float *x, sycl::half *h, int unused) {
  q.parallel_for<box>(sycl::nd_range<3>({2, 4, 8}, {2, 4, 8}),
                      [=](sycl::nd_item<3>) [[sycl::reqd_work_group_size(2, 4, 8)]] { x[0] = 1; });
  q.parallel_for<sheet>(sycl::nd_range<2>({4, 16}, {4, 16}),
                        [=](sycl::nd_item<2>) [[sycl::reqd_work_group_size(4, 16)]] { x[0] = 2; });
  q.single_task<lanes>([=] [[sycl::reqd_sub_group_size(16)]] { (void)unused; x[0] = 3; });
  q.single_task<halves>([=] { h[0] = h[1] * h[2]; });
}
