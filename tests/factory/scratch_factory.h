#pragma once

#include <gtest/gtest.h>

#include "factory/factory.h"
#include "support/scratch_folder.h"

namespace millrace {

class ScratchFactory : public ::testing::Test {
 protected:
  /// `path` is `KIND/NAME`.
  void define(const std::string& path, std::string_view properties) const {
    scratch.write(path + ".json",
                  fmt::format(R"({{"name": "{}", "properties": {}}})", path.substr(path.find('/') + 1), properties));
  }

  Factory load() const { return Factory(scratch.root()); }

  ScratchFolder scratch;
};

}  // namespace millrace
