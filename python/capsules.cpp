#include "python/capsules.hpp"

#include <memory>

#include "base/errors.hpp"

namespace tokserve::python {
namespace {

using OwnedStream = core::Owned<ArrowArrayStream>;

constexpr const char* kStreamCapsule = "arrow_array_stream";

}  // namespace

OwnedStream take_stream(const nanobind::capsule& capsule) {
  void* const address = PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule);
  if (address == nullptr) throw nanobind::python_error();
  OwnedStream stream = OwnedStream::take(*static_cast<ArrowArrayStream*>(address));
  if (!stream) throw InputError("the stream has been read before");
  return stream;
}

nanobind::capsule capsule_of(OwnedStream stream) {
  auto held = std::make_unique<ArrowArrayStream>();
  nanobind::capsule capsule(held.get(), kStreamCapsule, [](void* address) noexcept {
    const std::unique_ptr<ArrowArrayStream> freed(static_cast<ArrowArrayStream*>(address));
    const OwnedStream unless_taken = OwnedStream::take(*freed);
  });
  stream.give_to(*held.release());
  return capsule;
}

}  // namespace tokserve::python
