// Every parameter and field keeps its size, so only DWARF shows what -DEDITED changes.
#define KERNEL extern "C" __attribute__((global)) void
enum Mode { ADD };
#ifndef EDITED
struct Light { struct { int level; } inner; Mode mode; };
KERNEL kinds(int count, float level, float *x) { x[count] = level; }
KERNEL names(float *from, float *to) { *to = *from; }
KERNEL fields(Light light, float *x) { *x = light.inner.level; }
KERNEL renamed(int count, float level, float *x) { x[count] = level; }
#else
struct Light { struct { float level; } inner; int mode; };
KERNEL kinds(float gain, int length, float *x) { x[length] = gain; }
KERNEL names(float *to, float *from) { *to = *from; }
KERNEL fields(Light light, float *x) { *x = light.inner.level; }
KERNEL renamed(unsigned length, float gain, float *y) { y[length] = gain; }
#endif
