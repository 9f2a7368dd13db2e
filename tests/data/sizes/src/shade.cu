#define ALIGNMENT 16
#include "light.h"

__global__ void shade(Light light, Tight tight, float *out) { *out = light.color.red * tight.tag; }
