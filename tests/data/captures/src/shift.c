// The library of `caller`. Its second region is compiled only with SHIFT.
int twice(int x) {
#pragma omp target map(tofrom : x)
  x *= 2;
  return x;
}

#ifdef SHIFT
int shift(int x) {
#pragma omp target map(tofrom : x)
  x += 2;
  return x;
}
#endif
