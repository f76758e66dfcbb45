#include "formats/archive_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <arrow/io/interfaces.h>

#include <clocale>
#include <ctime>

#include "base/diagnostic.h"

namespace millrace {
namespace {

constexpr std::int64_t block_bytes = std::int64_t{64} << 10;

using ArchiveHandle = std::unique_ptr<archive, decltype(&archive_free)>;

/// libarchive converts entry names to and from the thread's locale.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

std::string_view error_of(archive* handle) {
  const char* message = archive_error_string(handle);
  return message != nullptr ? message : "it ends too soon";
}

/// Gives libarchive a stored file.
struct ArchiveBytes {
  std::shared_ptr<arrow::io::RandomAccessFile> file;
  std::int64_t size = 0;
  std::int64_t position = 0;
  RawBuffer<char> block;
  std::exception_ptr failure;  ///< It cannot be thrown through the library.

  static la_ssize_t read(archive* /*unused*/, void* context, const void** bytes) {
    auto& source = *static_cast<ArchiveBytes*>(context);
    try {
      const std::int64_t count = checked(source.file->ReadAt(source.position, block_bytes, source.block.data()));
      *bytes = source.block.data();
      source.position += count;
      return count;
    } catch (const std::exception&) {
      source.failure = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static la_int64_t seek(archive* /*unused*/, void* context, la_int64_t offset, int origin) {
    auto& source = *static_cast<ArchiveBytes*>(context);
    if (origin == SEEK_CUR) offset += source.position;
    if (origin == SEEK_END) offset += source.size;
    return source.position = std::clamp<std::int64_t>(offset, 0, source.size);
  }
};

}  // namespace

struct ArchiveReader::State {
  std::string name;
  ArchiveBytes bytes;
  ArchiveHandle handle{archive_read_new(), archive_free};

  std::int64_t checked_result(std::int64_t result) const {
    if (bytes.failure) std::rethrow_exception(bytes.failure);
    if (result >= 0) return result;
    throw Error("bad-archive", "cannot read the archive: {}", error_of(handle.get()))
        .in_file(name)
        .hint("check that it is a whole zip or tar file with no password");
  }
};

ArchiveReader::ArchiveReader(std::shared_ptr<arrow::io::RandomAccessFile> file, std::string name)
    : state_(std::make_unique<State>()) {
  const Utf8Locale locale;
  state_->name = std::move(name);
  state_->bytes.size = checked(file->GetSize());
  state_->bytes.file = std::move(file);
  state_->bytes.block.make_room(block_bytes);
  archive* handle = state_->handle.get();
  archive_read_support_format_zip(handle);
  archive_read_support_format_tar(handle);
  archive_read_support_filter_gzip(handle);
  archive_read_support_filter_bzip2(handle);
  archive_read_support_filter_zstd(handle);
  archive_read_set_seek_callback(handle, ArchiveBytes::seek);
  state_->checked_result(archive_read_open(handle, &state_->bytes, nullptr, ArchiveBytes::read, nullptr));
}

ArchiveReader::~ArchiveReader() = default;

std::optional<std::string> ArchiveReader::next_entry() {
  const Utf8Locale locale;
  archive_entry* entry = nullptr;
  for (int result = 0; (result = archive_read_next_header(state_->handle.get(), &entry)) != ARCHIVE_EOF;) {
    if (result != ARCHIVE_WARN) state_->checked_result(result);
    const char* path = archive_entry_pathname(entry);
    if (archive_entry_filetype(entry) == AE_IFREG) return path != nullptr ? path : "unnamed";
  }
  return std::nullopt;
}

std::int64_t ArchiveReader::read(char* bytes, std::int64_t size) {
  return state_->checked_result(archive_read_data(state_->handle.get(), bytes, size));
}

void read_archive(const StoredFile& file, const std::function<void(std::string name)>& begin_entry,
                  const ByteHandler& content) {
  ArchiveReader reader(open_file(file), file.name);
  std::string piece(content ? block_bytes : 0, '\0');
  while (auto name = reader.next_entry()) {
    begin_entry(std::move(*name));
    if (!content) continue;
    while (const std::size_t count = reader.read(piece.data(), block_bytes)) content({piece.data(), count});
  }
}

struct ArchiveWriter::State {
  ByteHandler output;
  RawBuffer<char> written;
  ArchiveHandle handle{archive_write_new(), archive_free};

  /// Only collects, since `output` may throw and must not do so through C code.
  static la_ssize_t write(archive* /*unused*/, void* context, const void* bytes, std::size_t count) {
    static_cast<State*>(context)->written.append(static_cast<const char*>(bytes), static_cast<std::int64_t>(count));
    return static_cast<la_ssize_t>(count);
  }

  void pass_on(std::int64_t result) {
    if (result < ARCHIVE_WARN) throw Error("input-output", "cannot write the archive: {}", error_of(handle.get()));
    if (!written.empty()) output(view_of(written));
    written = {};
  }
};

ArchiveWriter::ArchiveWriter(Kind kind, ByteHandler output) : state_(std::make_unique<State>()) {
  state_->output = std::move(output);
  archive* handle = state_->handle.get();
  const bool is_zip = kind == Kind::zip || kind == Kind::quick_zip;
  is_zip ? archive_write_set_format_zip(handle) : archive_write_set_format_pax_restricted(handle);
  if (kind == Kind::quick_zip) archive_write_set_format_option(handle, "zip", "compression-level", "2");
  if (kind == Kind::tar_gzip) archive_write_add_filter_gzip(handle);
  archive_write_set_bytes_in_last_block(handle, 1);
  state_->pass_on(archive_write_open(handle, state_.get(), nullptr, State::write, nullptr));
}

void ArchiveWriter::begin_entry(const std::string& name, std::optional<std::int64_t> size) {
  const Utf8Locale locale;
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> header(archive_entry_new(), archive_entry_free);
  archive_entry_set_pathname(header.get(), name.c_str());
  if (size) archive_entry_set_size(header.get(), *size);
  archive_entry_set_mode(header.get(), AE_IFREG | 0644);
  archive_entry_set_mtime(header.get(), std::time(nullptr), 0);
  state_->pass_on(archive_write_header(state_->handle.get(), header.get()));
}

ArchiveWriter::~ArchiveWriter() = default;

void ArchiveWriter::add(std::string_view bytes) {
  state_->pass_on(archive_write_data(state_->handle.get(), bytes.data(), bytes.size()));
}

void ArchiveWriter::end() { state_->pass_on(archive_write_close(state_->handle.get())); }

}  // namespace millrace
