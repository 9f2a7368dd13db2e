// One kernel for each thing that an Intel GPU may lack, and one that needs nothing.
#include <sycl/sycl.hpp>
using namespace sycl;
class plain; class dbl; class eight; class big;
void run(queue &q, float *f, double *d){
 q.parallel_for<plain>(range<1>(8),[=](id<1> i){f[i]=1;});
 q.parallel_for<dbl>(range<1>(8),[=](id<1> i){d[i]*=d[0];});
 q.parallel_for<eight>(nd_range<1>(8,8),[=](nd_item<1> i)[[sycl::reqd_sub_group_size(8)]]{f[i.get_global_id(0)]=2;});
 q.parallel_for<big>(nd_range<1>(1024,1024),[=](nd_item<1> i)[[sycl::reqd_work_group_size(1024)]]{f[i.get_global_id(0)]=3;});
}
