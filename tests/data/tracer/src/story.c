// One function for each thing that a trace has to tell. It is a library, so that a test can open it in any way.
#include <omp.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { N = 1000 };
static int a[N], b[N];

int table[8], linked[4];
#pragma omp declare target(table)
#pragma omp declare target link(linked)

struct list { int length, *values; };
#pragma omp declare mapper(whole : struct list l) map(l, l.values[0:l.length])
#pragma omp declare mapper(first : struct list l) map(l, l.values[0:1])

// Each launch gets its number as a literal.
int loop(int times) {
#pragma omp target data map(tofrom : a)
  for (int i = 0; i < times; i++) {
#pragma omp target
    a[0] += i;
  }
  return a[0];
}

int data_calls(void) {
#pragma omp target enter data map(to : a) device(1)
#pragma omp target update from(a[10:20]) device(1) nowait
#pragma omp taskwait
#pragma omp target exit data map(from : a) device(1)
  omp_set_default_device(2);
#pragma omp target map(tofrom : linked)
  table[0] = linked[0]++;
  return 0;
}

int mappers(void) {
  struct list x = {10, a}, y = {10, b};
#pragma omp target map(mapper(whole), tofrom : x) map(mapper(first), tofrom : y)
  x.values[9] = y.values[0] + 42;
  return a[9];
}

// The host changes one word of `bytes` between two launches that only look a pointer up.
int change(long bytes, int by) {
  char *p = calloc(bytes, 1), *inside = p + 1;
#pragma omp target data map(to : p[0:bytes])
  for (int round = 0; round < 2; round++) {
#pragma omp target
    inside[0] = 1;
    p[bytes - 1] += by;
  }
  free(p);
  return 0;
}

int freed(void) {
  char *p = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#pragma omp target enter data map(to : p[0:8192])
  munmap(p + 4096, 4096);
#pragma omp target
  p[0] = 1;
#pragma omp target exit data map(delete : p[0:8192])
  return 0;
}

int routines(void) {
  void *memory = omp_target_alloc(sizeof a, 0);
  omp_target_memcpy(memory, a, 40, 8, 0, 0, omp_get_initial_device());
  omp_target_associate_ptr(a, memory, sizeof a, 0, 0);
  omp_target_disassociate_ptr(a, 0);
  omp_target_free(memory, 0);
  return 0;
}

// It sets the host's word to 1, which a host plugin can, and crashes once that is 2.
int crash(long address) {
#pragma omp target device(1)
  {
    for (*(volatile int *)address = 1; *(volatile int *)address != 2;) {}
    __builtin_trap();
  }
  return 0;
}

int conflict(void) {
#pragma omp target enter data map(to : a[0:10])
#pragma omp target enter data map(to : a[5:10])
  return 0;
}
