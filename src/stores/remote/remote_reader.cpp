#include "stores/remote/remote_reader.h"

#include <algorithm>
#include <future>
#include <map>
#include <mutex>
#include <ranges>
#include <thread>
#include <unordered_map>

#include "base/diagnostic.h"
#include "stores/remote/mounts.h"
#include "stores/sized_file.h"
#include "types/raw_buffer.h"

namespace millrace {
namespace {

constexpr std::int64_t block_bytes = std::int64_t{4} << 20;
constexpr std::int64_t blocks_ahead = 4;
constexpr std::size_t files_ahead = 8;

using BlockBytes = std::shared_future<RawBuffer<char>>;

std::int64_t size_of_block(const StoredFile& file, std::int64_t index) {
  return std::min(block_bytes, file.size - (index * block_bytes));
}

RawBuffer<char> download(const StoredFile& file, std::int64_t index) {
  const RemotePath path(file.path);
  const std::int64_t size = size_of_block(file, index);
  RawBuffer<char> bytes;
  const std::span<char> room(bytes.make_room(size), size);
  path.attempt("read from", [&] { path.store().read(path.key(), file, index * block_bytes, room); });
  bytes.advance(size);
  return bytes;
}

bool is_ready(const BlockBytes& bytes) { return bytes.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

bool has_failed(const BlockBytes& bytes) {
  try {
    if (is_ready(bytes)) bytes.get();
    return false;
  } catch (const std::exception&) {
    return true;
  }
}

class BlockCache {
 public:
  static BlockCache& of_process() {
    static BlockCache cache;
    return cache;
  }

  /// Starts to fetch the block, and those that are likely to be wanted next.
  BlockBytes get(const StoredFile& file, std::int64_t index) {
    const std::scoped_lock lock(mutex_);
    // A look at a file's head or footer is no reason to fetch more.
    const bool is_read_through = blocks_.contains({file.path, file.version, index - 1});
    const auto earlier = blocks_.find({file.path, file.version, index});
    if (earlier != blocks_.end() && has_failed(earlier->second.bytes)) drop(earlier);
    BlockBytes wanted = fetch(file, index);
    const std::int64_t last = (file.size - 1) / block_bytes;
    for (std::int64_t next = index + 1; is_read_through && next <= std::min(last, index + blocks_ahead); ++next) {
      fetch(file, next);
    }
    if (index == last) fetch_files_after(file);
    return wanted;
  }

  void expect(std::vector<StoredFile> files) {
    const std::scoped_lock lock(mutex_);
    expected_ = std::move(files);
    places_.clear();
    for (std::size_t place = 0; place < expected_.size(); ++place) places_[expected_[place].path] = place;
  }

  void forget(const std::string& path) {
    std::vector<BlockBytes> dropped;  // The last owner of a download waits for it, which is not done under the lock.
    const std::scoped_lock lock(mutex_);
    auto block = blocks_.lower_bound({path, "", 0});
    while (block != blocks_.end() && std::get<0>(block->first) == path) {
      dropped.push_back(block->second.bytes);
      block = drop(block);
    }
  }

  void finish() {
    const std::scoped_lock lock(mutex_);
    for (const auto& [key, block] : blocks_) block.bytes.wait();
  }

 private:
  /// The path, the version and the block's number.
  using Key = std::tuple<std::string, std::string, std::int64_t>;
  struct Block {
    BlockBytes bytes;
    std::int64_t weight = 0;
    std::int64_t last_use = 0;
  };
  using Blocks = std::map<Key, Block>;

  BlockBytes fetch(const StoredFile& file, std::int64_t index) {
    // However small the files are, a look through all the blocks stays quick.
    constexpr std::int64_t least_weight = std::int64_t{16} << 10;
    const Key key{file.path, file.version, index};
    auto found = blocks_.find(key);
    if (found == blocks_.end()) {
      const std::int64_t weight = std::max(size_of_block(file, index), least_weight);
      make_room(weight);
      found = blocks_.emplace(key, Block{std::async(std::launch::async, download, file, index).share(), weight}).first;
      weight_ += weight;
    }
    found->second.last_use = ++uses_;
    return found->second.bytes;
  }

  /// Only those of one block: a reader may want no more of a larger one than its footer.
  void fetch_files_after(const StoredFile& file) {
    const auto place = places_.find(file.path);
    if (place == places_.end()) return;
    std::int64_t bytes = 0;
    for (const StoredFile& next : expected_ | std::views::drop(place->second + 1) | std::views::take(files_ahead)) {
      bytes += next.size;
      if (bytes > blocks_ahead * block_bytes) return;
      if (next.size > 0 && next.size <= block_bytes) fetch(next, 0);
    }
  }

  void make_room(std::int64_t weight) {
    while (!blocks_.empty() && weight_ + weight > capacity_) {
      const auto oldest =
          std::ranges::min_element(blocks_, {}, [](const auto& block) { return block.second.last_use; });
      if (!is_ready(oldest->second.bytes)) return;
      drop(oldest);
    }
  }

  Blocks::iterator drop(Blocks::iterator block) {
    weight_ -= block->second.weight;
    return blocks_.erase(block);
  }

  /// Each thread may be reading somewhere else.
  const std::int64_t capacity_ = 2 * block_bytes * (blocks_ahead + std::thread::hardware_concurrency());
  std::mutex mutex_;
  Blocks blocks_;
  std::int64_t weight_ = 0;
  std::int64_t uses_ = 0;
  std::vector<StoredFile> expected_;
  std::unordered_map<std::string, std::size_t> places_;
};

class RemoteFile final : public SizedFile {
 public:
  explicit RemoteFile(StoredFile file) : SizedFile(file.size), file_(std::move(file)) {}

 private:
  void copy(std::int64_t position, std::int64_t length, char* bytes) const override {
    for (std::int64_t done = 0; done < length;) {
      const BlockBytes block = BlockCache::of_process().get(file_, (position + done) / block_bytes);
      const std::string_view rest = view_of(block.get()).substr((position + done) % block_bytes);
      done += static_cast<std::int64_t>(rest.copy(bytes + done, length - done));
    }
  }

  StoredFile file_;
};

}  // namespace

std::shared_ptr<arrow::io::RandomAccessFile> open_remote_file(const StoredFile& file) {
  return std::make_shared<RemoteFile>(file);
}

void expect_remote_reads(std::vector<StoredFile> files) { BlockCache::of_process().expect(std::move(files)); }
void forget_remote_blocks(const std::string& path) { BlockCache::of_process().forget(path); }
void finish_remote_reads() { BlockCache::of_process().finish(); }

}  // namespace millrace
