#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

void bump(int *x) {
#pragma omp target
  ++*x;
}
