__attribute__((visibility("default"))) extern global int scale;
__attribute__((visibility("default"))) int weigh(int);

kernel void total(global int *x) { *x = weigh(*x) * scale; }
