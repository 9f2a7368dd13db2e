// The C++ file's Color is less aligned than the kernel's, unless -DALIGNMENT=16.
struct alignas(ALIGNMENT) Color {
  float red, green, blue, alpha;
};
struct Light {
  int kind;
  Color color;
};
// Packed on both sides.
struct __attribute__((packed)) Tight {
  char tag;
  Color color;
};
