// Holds a table in memory and computes expressions over it on all cores, so that the benchmarks can time a function
// apart from reading and writing. Usage: expression_timer TABLE.arrow. It answers each line of input with one:
//   run EXPRESSION   computes it for every row, and keeps the result
//   save FILE        writes the result as an Arrow file
//   drop             frees the result

#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <tbb/parallel_for.h>

#include <iostream>

#include "functions/binding.h"
#include "functions/evaluator.h"
#include "script/parser.h"
#include "types/row_loop.h"

namespace millrace {
namespace {

class Table {
 public:
  explicit Table(const std::string& file) {
    const auto reader = checked(arrow::ipc::RecordBatchFileReader::Open(checked(arrow::io::ReadableFile::Open(file))));
    for (const auto& field : reader->schema()->fields()) columns_.push_back({field->name(), field->type()});
    for (const auto& batch : checked(reader->ToRecordBatches())) {
      // Text gets the padding that millrace's readers give it.
      batches_.push_back({Inputs(batch->columns(), batch->num_rows(), nullptr).columns(), batch->num_rows()});
    }
  }

  void run(const std::string& text) {
    const Evaluator evaluator({bind_expression(script::parse_expression({"expression", text}), {flow_, columns_})});
    results_.resize(batches_.size());
    tbb::parallel_for(std::size_t{0}, batches_.size(),
                      [&](std::size_t index) { results_[index] = evaluator.evaluate(batches_[index]).front(); });
  }

  void save(const std::string& file) const {
    const auto schema = arrow::schema({{"result", results_.front()->type()}});
    const auto writer = checked(arrow::ipc::MakeFileWriter(checked(arrow::io::FileOutputStream::Open(file)), schema));
    for (const ArrayPtr& result : results_)
      check(writer->WriteRecordBatch(*arrow::RecordBatch::Make(schema, result->length(), {result})));
    check(writer->Close());
  }

  void drop() { results_.clear(); }

 private:
  FlowContext flow_;
  Columns columns_;
  std::vector<Batch> batches_;
  std::vector<ArrayPtr> results_;
};

}  // namespace
}  // namespace millrace

int main(int count, char** arguments) try {
  if (count != 2) return 2;
  millrace::Table table(arguments[1]);
  for (std::string line; std::getline(std::cin, line); std::cout << "done\n" << std::flush) {
    const std::string argument = line.substr(line.find(' ') + 1);
    if (line.starts_with("run ")) table.run(argument);
    if (line.starts_with("save ")) table.save(argument);
    if (line == "drop") table.drop();
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
