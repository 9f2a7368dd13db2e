kernel void waves(global float *data, int count) {
  int at = get_global_id(0);
  for (int step = 0; step < count; step++) data[at] = sin(data[at + step]) * exp(data[step]);
}

kernel void digits(global int *data, int base) {
  int at = get_global_id(0);
  for (int rest = data[at]; rest; rest /= base) data[at + 1] += rest % base;
}
