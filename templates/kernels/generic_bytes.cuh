%if opaque_generics
// What a generic type is when it is bound to a struct, which is known only by its size.
namespace kiln {
template <int SIZE> struct Bytes {
    unsigned char byte[SIZE];
};
} // namespace kiln

%end
