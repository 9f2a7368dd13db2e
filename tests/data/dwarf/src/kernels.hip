// Structs that a HIP host can be asked for only by name. README.md says how it is built.
#define __global__ __attribute__((global))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

#if defined(CROSSED) && !defined(__HIP_DEVICE_COMPILE__)
#define EXTRA long extra;
#else
#define EXTRA
#endif

#ifdef SWAPPED
template <class T> struct View { T columns; T rows; EXTRA };
#else
template <class T> struct View { T rows; T columns; EXTRA };
#endif
typedef struct { int count; EXTRA } Plain;
// The host describes only the second of these two.
typedef struct { char letter; } DeviceOnly;
struct { double numbers[5]; } unrelated;

View<unsigned> view;
Plain plain;

__global__ void by_template(View<unsigned> view, int *out) { *out = view.rows; }
__global__ void by_typedef(Plain plain, int *out) { *out = plain.count; }
extern "C" __global__ void by_c_name(DeviceOnly only, int *out) { *out = only.letter; }
