typedef struct { int rows; short cols; float scale; long id; } Shape;
typedef struct { float a, b; } Pair;
typedef struct { int n[40]; } Big;
kernel void scalars(global float *out, char c, short s, long l, float4 v, float3 w, uchar2 u) { out[get_global_id(0)] = c + s + l + v.x + v.w + w.z + u.y; }
kernel void structs(global float *out, Shape s, Pair p, Big b, Pair q) { *out = s.rows * s.id + p.b + b.n[s.cols] + q.a + q.b; }
kernel void unused(global int *a, int b, global int *out, Pair p, local int *l, long last) { *out = 1; }
kernel void none() {}
kernel __attribute__((reqd_work_group_size(8, 4, 1))) __attribute__((intel_reqd_sub_group_size(16)))
void tiled(global float *out, local float *given, constant float *table) {
  local float tile[32]; int i = get_local_id(0) + 8 * get_local_id(1);
  tile[i] = given[i] = table[i]; barrier(CLK_LOCAL_MEM_FENCE); out[get_global_id(0)] = tile[31 - i] + given[i ^ 1] + get_num_groups(0);
}
kernel void pictures(read_only image2d_t from, sampler_t how, write_only image2d_t to) { write_imagef(to, (int2)(get_image_width(from), 0), read_imagef(from, how, (float2)(0.5f))); }
kernel void private_array(global int *out, int n) { int a[1000]; for (int i = 0; i < 1000; i++) a[i] = out[i]; out[get_global_id(0)] = a[n + get_local_id(0)]; }
int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
kernel void recursive(global int *out) { out[get_global_id(0)] = fib(out[get_global_id(0)]); }
kernel void prints(int n) { printf("%d\n", n); }
