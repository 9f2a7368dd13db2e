kernel void silent(global int *x) { __builtin_trap(); }
kernel void guarded(global int *x) { if (*x) __builtin_trap(); *x = 1; }
