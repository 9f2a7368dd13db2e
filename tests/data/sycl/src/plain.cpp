// A kernel that calls nothing, so that it links for NVIDIA and AMD without their device libraries.
#include <sycl/sycl.hpp>
class scale;
void submit(sycl::queue &q, float *x, double gain, int unused) {
  q.single_task<scale>([=] { (void)unused; x[0] *= gain; });
}
