#include "tokenizers/encoding/scratch.hpp"

#include "tokenizers/encoding/workspace.hpp"

namespace tokserve::tokenizers {

Scratch::Scratch() noexcept = default;
Scratch::Scratch(Scratch&&) noexcept = default;
Scratch& Scratch::operator=(Scratch&&) noexcept = default;
Scratch::~Scratch() = default;

std::size_t Scratch::allocated_bytes() const noexcept {
  return workspace_ ? workspace_->allocated_bytes() : 0;
}

void Scratch::release() noexcept { workspace_.reset(); }

Workspace& Scratch::workspace() {
  if (!workspace_) workspace_ = std::make_unique<Workspace>();
  return *workspace_;
}

}  // namespace tokserve::tokenizers
