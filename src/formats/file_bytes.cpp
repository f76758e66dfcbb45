#include "formats/file_bytes.h"

#include <deque>

#include "base/diagnostic.h"
#include "formats/archive_file.h"
#include "formats/compression.h"
#include "stores/sized_file.h"

namespace millrace {
namespace {

/// The texts that `KeptText`s hold on to, oldest first.
class Shelf {
 public:
  static Shelf& of_process() {
    static Shelf shelf;
    return shelf;
  }

  void add(const KeptText* owner, SharedText text) {
    const std::scoped_lock lock(mutex_);
    count(*text, 1);
    items_.push_back({owner, std::move(text)});
    while (items_.size() > always_kept && (memory_ > most_memory || disk_ > most_disk || files_ > most_files)) {
      count(*items_.front().text, -1);
      items_.pop_front();
    }
  }

  void remove(const KeptText* owner) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(items_, owner, &Item::owner);
    if (found == items_.end()) return;
    count(*found->text, -1);
    items_.erase(found);
  }

 private:
  static constexpr std::size_t always_kept = 2;
  static constexpr std::int64_t most_memory = std::int64_t{32} << 20;
  static constexpr std::int64_t most_disk = std::int64_t{4} << 30;
  static constexpr int most_files = 64;

  struct Item {
    const KeptText* owner;
    SharedText text;
  };

  void count(const TextInput& text, int sign) {
    const bool on_disk = text.size() > spool_memory_bytes;
    (on_disk ? disk_ : memory_) += sign * text.size();
    if (on_disk) files_ += sign;
  }

  std::mutex mutex_;
  std::deque<Item> items_;
  std::int64_t memory_ = 0;
  std::int64_t disk_ = 0;
  int files_ = 0;
};

/// Many small files are open at once, so only a large one holds a descriptor.
class StoredBytes final : public TextInput {
 public:
  explicit StoredBytes(StoredFile stored) : stored_(std::move(stored)) {
    if (stored_.size > reopened_bytes) file_ = open_file(stored_);
    if (stored_.size > held_bytes) return;
    content_.resize(stored_.size);
    read_file(0, stored_.size, content_.data());
  }

  const std::string& name() const override { return stored_.name; }
  std::int64_t size() const override { return stored_.size; }

  void copy(std::int64_t offset, std::int64_t length, char* bytes) const override {
    if (stored_.size > held_bytes) {
      read_file(offset, length, bytes);
    } else {
      content_.copy(bytes, length, offset);
    }
  }

 private:
  static constexpr std::int64_t held_bytes = std::int64_t{32} << 10;
  static constexpr std::int64_t reopened_bytes = std::int64_t{4} << 20;

  void read_file(std::int64_t offset, std::int64_t length, char* bytes) const {
    check((file_ ? file_ : open_file(stored_))->ReadAt(offset, length, bytes).status());
  }

  StoredFile stored_;
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::string content_;
};

class Part final : public TextInput {
 public:
  Part(SharedText whole, std::int64_t begin, std::int64_t end, std::string name)
      : whole_(std::move(whole)), begin_(begin), end_(end), name_(std::move(name)) {}

  const std::string& name() const override { return name_; }
  std::int64_t size() const override { return end_ - begin_; }
  void copy(std::int64_t offset, std::int64_t length, char* bytes) const override {
    whole_->copy(begin_ + offset, length, bytes);
  }

 private:
  SharedText whole_;
  std::int64_t begin_;
  std::int64_t end_;
  std::string name_;
};

class ArrowFile final : public SizedFile {
 public:
  explicit ArrowFile(SharedText bytes) : SizedFile(bytes->size()), bytes_(std::move(bytes)) {}

 private:
  void copy(std::int64_t position, std::int64_t length, char* bytes) const override {
    bytes_->copy(position, length, bytes);
  }

  SharedText bytes_;
};

SharedText unpack(const StoredFile& stored, UnpackedArchive& archive, const Resources& resources) {
  TextSpool spool(stored.name, resources);
  std::vector<UnpackedArchive::Entry> entries;
  std::int64_t size = 0;
  read_archive(
      stored, [&](std::string name) { entries.push_back({std::move(name), size, size}); },
      [&](std::string_view bytes) {
        spool.append(bytes);
        entries.back().end = size += std::ssize(bytes);
      });
  std::call_once(archive.listed, [&] { archive.entries = std::move(entries); });
  return spool.finish();
}

SharedText open_entry(const InputFile& file, const DecodedText& decoded, const Resources& resources) {
  const auto archive = decoded.archive ? decoded.archive : std::make_shared<UnpackedArchive>();
  SharedText whole = archive->bytes.get({}, [&] { return unpack(file.stored, *archive, resources); });
  const auto& entries = archive->entries;
  const std::size_t index =
      decoded.entry ? *decoded.entry
                    : std::ranges::find(entries, file.entry, &UnpackedArchive::Entry::name) - entries.begin();
  if (index >= entries.size() || entries[index].end > whole->size()) {
    throw Error("bad-archive", "the archive no longer holds `{}`", file.entry).in_file(file.stored.name);
  }
  return part_of(std::move(whole), entries[index].begin, entries[index].end, file.name());
}

SharedText decompressed(const SharedText& packed, const std::string& compression, const Resources& resources) {
  TextSpool spool(packed->name(), resources);
  try {
    decompress(as_arrow_file(packed), compression, [&](std::string_view bytes) { spool.append(bytes); });
  } catch (Error& error) {
    if (error.diagnostic().code == "bad-compression") error.in_file(packed->name());
    throw;
  }
  return spool.finish();
}

}  // namespace

KeptText::~KeptText() {
  if (!text_.expired()) Shelf::of_process().remove(this);
}

SharedText KeptText::get(const std::string& key, const std::function<SharedText()>& make) {
  const std::scoped_lock lock(making_);
  SharedText text = text_.lock();
  if (text && key == key_) return text;
  if (text) Shelf::of_process().remove(this);
  text = make();
  text_ = text;
  key_ = key;
  Shelf::of_process().add(this, text);
  return text;
}

SharedText open_bytes(const InputFile& file, const Resources& resources) {
  if (file.compression.empty()) return std::make_shared<StoredBytes>(file.stored);
  const auto decoded = file.decoded ? file.decoded : std::make_shared<DecodedText>();
  const bool archived = is_archive(file.compression);
  const auto open_packed = [&]() -> SharedText {
    return archived ? open_entry(file, *decoded, resources) : std::make_shared<StoredBytes>(file.stored);
  };
  const std::string compression = archived ? compression_of_file(file.entry) : file.compression;
  if (compression.empty()) return open_packed();
  if (is_archive(compression)) {
    throw Error("bad-archive", "an archive inside an archive is not read")
        .in_file(file.name())
        .hint("unpack the outer one first");
  }
  return decoded->decompressed.get({}, [&] { return decompressed(open_packed(), compression, resources); });
}

std::shared_ptr<arrow::io::RandomAccessFile> as_arrow_file(SharedText bytes) {
  return std::make_shared<ArrowFile>(std::move(bytes));
}

SharedText part_of(SharedText whole, std::int64_t begin, std::int64_t end, std::string name) {
  return std::make_shared<Part>(std::move(whole), begin, end, std::move(name));
}

}  // namespace millrace
