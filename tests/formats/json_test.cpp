#include <gtest/gtest.h>

#include <random>

#include "support/command.h"
#include "support/scratch_folder.h"

namespace millrace {
namespace {

class Documents {
 public:
  Json value(int depth) {
    const unsigned kind = random_() % (depth > 3 ? 4 : 7);
    if (kind == 0) return static_cast<int>(random_() % 100);
    if (kind == 1) return std::vector<std::string>{"x", "a,\"b\"]}", "}\n{", "back\\", "日本"}[random_() % 5];
    if (kind == 2) return random_() % 2 == 0;
    if (kind == 3) return nullptr;
    return kind == 4 ? array(depth, 4) : object(depth);
  }

  Json object(int depth) {
    Json members = Json::object();
    for (const char* key : {"a", "b\"", "c"}) {
      if (random_() % 3 > 0) members[key] = value(depth + 1);
    }
    return members;
  }

  Json array(int depth, unsigned most) {
    Json items = Json::array();
    for (unsigned count = random_() % most; count > 0; --count)
      items.push_back(depth == 0 ? object(1) : value(depth + 1));
    return items;
  }

 private:
  std::mt19937 random_{1};
};

TEST(Json, GivesTheSameTableWhereverItIsCut) {
  Documents documents;
  const ScratchFolder folder;
  for (int round = 0; round < 90; ++round) {
    Json records = documents.array(0, 30);
    records.push_back({{"a", 1}});
    std::string text = records.dump(round % 2 == 0 ? -1 : 2);
    std::vector<std::string> arguments{"convert", folder.path("in.json"), "-o", folder.path("out.csv")};
    if (round % 3 == 1) {
      text.clear();
      for (const Json& record : records) text += record.dump(round % 2 == 0 ? -1 : 2) + "\n";
    } else if (round % 3 == 2) {
      const Json page{{"head", documents.value(2)}, {"items", records}, {"foot", documents.value(2)}};
      text = Json{{"pages", {page, page}}, {"after", documents.array(2, 9)}}.dump(round % 2 == 0 ? -1 : 2);
      arguments.insert(arguments.end(), {"--record", "/pages/items"});
    }
    folder.write("in.json", text);
    const Outcome whole = run_millrace(arguments);
    ASSERT_EQ(whole.status, 0) << whole.messages << text;
    const std::string expected = folder.read("out.csv");
    for (const int morsel_bytes : {8, 50, 300}) {
      const Outcome outcome = run_millrace(arguments, {.resources = {.threads = 3, .morsel_bytes = morsel_bytes}});
      ASSERT_EQ(outcome.status, 0) << outcome.messages << text;
      ASSERT_EQ(folder.read("out.csv"), expected) << morsel_bytes << "\n" << text;
    }
  }
}

}  // namespace
}  // namespace millrace
