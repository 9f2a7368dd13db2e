// With ODD in one pass only, each function but `steady` goes wrong in the way that it is named for.
#ifdef ODD
typedef float real;
#else
typedef double real;
#endif

struct Probe {
#ifdef ODD
  long calls;
#endif
  long low, high;
  long span();
};

real weights[16];
#pragma omp declare target to(weights)

void order(long gain, long bias, long *out) {
#pragma omp target map(out[0 : 1])
#ifdef ODD
  *out = gain * 2 + bias;
#else
  *out = bias + gain * 2;
#endif
}

void other_variable(long near, long far, long *out) {
#pragma omp target map(out[0 : 1])
#ifdef ODD
  *out = near;
#else
  *out = far;
#endif
}

// A C++ symbol would hold the type, and the kernel would then be missing.
extern "C" void scalar(real step, double *out) {
#pragma omp target map(out[0 : 1])
  *out = step;
}

void whole(Probe &probe) {
#pragma omp target map(probe)
  probe.low = probe.high;
}

extern "C" void elements(real *row, int count) {
#pragma omp target map(row[0 : count])
  row[1] = 2;
}

extern "C" void fixed_elements(real *row) {
#pragma omp target map(row[0 : 6])
  row[1] = 2;
}

extern "C" void resident(real *row) {
#pragma omp target
  row[1] = 2;
}

long Probe::span() {
#pragma omp target map(low, high)
  low = high;
  return low;
}

struct Row {
  int count;
  double *cells;
};
#pragma omp declare mapper(Row row) map(row, row.cells[0 : row.count])
#pragma omp declare mapper(shallow : Row row) map(row.count)

void steady(Row &deep, Row &flat, int (&given)[5], short shift) {
  int length = 3;
  int varying[length];
#pragma omp target map(deep, varying) map(mapper(shallow), to : flat) has_device_addr(given)
  deep.cells[0] = flat.count + varying[1] + given[2] + shift;
}
