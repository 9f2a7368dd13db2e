#include "light.h"

void shade(Light light, Tight tight, float *out);

void render(float *out) { shade({}, {}, out); }
