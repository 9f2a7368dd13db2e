// One of each kind of struct that a kernel can take. README.md says how it is built.
namespace outer {
struct Base { short tag; };
template <class T> struct Box : Base {
  struct Inner { char a; T b; } inner;
  const T *pointer;
};
}
typedef struct { int rows; double scale; } Shape;
typedef const Shape Fixed;

extern "C" int boxed(outer::Box<long> box, int count) { return box.tag + count; }
extern "C" int shaped(float *out, Fixed shape) {
  for (int row = 0; row < shape.rows; row++) out[row] = 0;
  return 0;
}
