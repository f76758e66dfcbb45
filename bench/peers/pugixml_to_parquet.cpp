// What a careful programmer writes for XML of a known layout: pugixml_to_parquet LAYOUT OUTPUT INPUT...
// Each core parses a file at a time, while the main thread feeds finished batches, in order, to Arrow's threaded
// writer.

#include <arrow/io/file.h>
#include <parquet/arrow/writer.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <span>
#include <thread>

#include "pugixml_layouts.h"

namespace {

using Batch = std::shared_ptr<arrow::RecordBatch>;

constexpr int batch_rows = 32'768;

/// One file's batches, and then null.
class BatchQueue {
 public:
  void push(Batch batch) {
    const std::scoped_lock lock(mutex_);
    batches_.push_back(std::move(batch));
    filled_.notify_one();
  }

  Batch pop() {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, [&] { return !batches_.empty(); });
    Batch batch = std::move(batches_.front());
    batches_.pop_front();
    return batch;
  }

 private:
  std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<Batch> batches_;
};

void read_file(const Layout& layout, const char* path, BatchQueue& queue) {
  pugi::xml_document document;
  // Keeping an element's text in the element halves the number of nodes.
  const pugi::xml_parse_result parsed = document.load_file(path, pugi::parse_default | pugi::parse_embed_pcdata);
  if (!parsed) throw std::runtime_error(parsed.description());
  const auto builder = arrow::RecordBatchBuilder::Make(layout.schema, arrow::default_memory_pool()).ValueOrDie();
  int rows = 0;
  for (const pugi::xml_node record : document.document_element().children(layout.record)) {
    layout.read(record, Row(*builder));
    if (++rows % batch_rows == 0) queue.push(builder->Flush().ValueOrDie());
  }
  queue.push(builder->Flush().ValueOrDie());
  queue.push(nullptr);
}

std::unique_ptr<parquet::arrow::FileWriter> open_writer(const Layout& layout, const char* path) {
  parquet::WriterProperties::Builder properties;
  properties.compression(arrow::Compression::SNAPPY)->disable_dictionary();
  for (const std::string& column : layout.dictionaries) properties.enable_dictionary(column);
  return parquet::arrow::FileWriter::Open(*layout.schema, arrow::default_memory_pool(),
                                          arrow::io::FileOutputStream::Open(path).ValueOrDie(), properties.build(),
                                          parquet::ArrowWriterProperties::Builder().set_use_threads(true)->build())
      .ValueOrDie();
}

}  // namespace

int main(int argument_count, char** arguments) {
  if (argument_count < 4) return 2;
  const Layout layout = layout_named(arguments[1]);
  const auto writer = open_writer(layout, arguments[2]);
  const std::span inputs(arguments + 3, arguments + argument_count);

  std::vector<BatchQueue> queues(inputs.size());
  std::atomic<std::size_t> next_input{0};
  std::vector<std::jthread> readers;
  for (unsigned core = 0; core < std::thread::hardware_concurrency(); ++core) {
    readers.emplace_back([&] {
      for (std::size_t input = next_input++; input < inputs.size(); input = next_input++) {
        read_file(layout, inputs[input], queues[input]);
      }
    });
  }
  for (BatchQueue& queue : queues) {
    while (const Batch batch = queue.pop()) check(writer->WriteRecordBatch(*batch));
  }
  check(writer->Close());
}
