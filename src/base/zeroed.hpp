#pragma once

#include <cstdlib>
#include <new>
#include <vector>

namespace mcsim {

/// Takes zeros from the system without writing them, so that pages never touched cost nothing.
template <class T>
struct ZeroedAllocator {
    using value_type = T;

    ZeroedAllocator() = default;
    template <class U>
    explicit ZeroedAllocator(const ZeroedAllocator<U>& /*other*/) {}

    T* allocate(std::size_t count) {
        void* memory = std::calloc(count, sizeof(T));
        if (memory == nullptr) {
            throw std::bad_alloc();
        }
        return static_cast<T*>(memory);
    }
    void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }
    void construct(T* /*place*/) {}
    void construct(T* place, const T& value) { *place = value; }
    bool operator==(const ZeroedAllocator& /*other*/) const { return true; }
};

/// A vector of numbers for large, mostly dark volumes. Shrinking and growing again does not zero it anew.
template <class T>
using Zeroed = std::vector<T, ZeroedAllocator<T>>;

}  // namespace mcsim
