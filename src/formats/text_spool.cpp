#include <optional>

#include "formats/file_bytes.h"
#include "formats/text_input.h"
#include "stores/unnamed_file.h"

namespace millrace {

struct TextSpool::State final : TextInput {
  std::string file_name;
  Resources resources;
  std::string memory;  ///< All of the text, or what is not yet in `file`.
  std::optional<UnnamedFile> file;

  const std::string& name() const override { return file_name; }
  std::int64_t size() const override { return file ? file->size() : std::ssize(memory); }

  bool is_spooled() const override { return true; }

  void copy(std::int64_t offset, std::int64_t length, char* bytes) const override {
    if (file) {
      file->read(offset, length, bytes);
    } else {
      memory.copy(bytes, length, offset);
    }
  }

  void spill() {
    resources.cancellation->check();
    if (!file) file.emplace(resources.work_directory);
    file->append(memory);
    memory.clear();
  }
};

TextSpool::TextSpool(std::string name, const Resources& resources) : state_(std::make_unique<State>()) {
  state_->file_name = std::move(name);
  state_->resources = resources;
}

TextSpool::~TextSpool() = default;

void TextSpool::append(std::string_view text) {
  state_->memory += text;
  if (std::ssize(state_->memory) > spool_memory_bytes) state_->spill();
}

std::shared_ptr<const TextInput> TextSpool::finish() {
  if (state_->file) state_->spill();
  state_->memory.shrink_to_fit();
  return std::move(state_);
}

}  // namespace millrace
