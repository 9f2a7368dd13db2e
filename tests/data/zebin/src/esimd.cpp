#include <sycl/ext/intel/esimd.hpp>
#include <sycl/sycl.hpp>
struct Gains { int first; double unused[3]; float last; };
static_assert(sizeof(Gains) == 40);
class vectors;
void run(sycl::queue &q, float *x, Gains gains, char bias) {
  q.single_task<vectors>([=]() SYCL_ESIMD_KERNEL {
    sycl::ext::intel::esimd::simd<float, 16> v(x);
    v = v * gains.last + bias;
    v.copy_to(x);
  });
}
