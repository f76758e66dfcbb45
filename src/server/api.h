#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/routes.h"

namespace millrace {

/// Data Factory's and Synapse's REST API over one factory, and the designer, for those who have its token.
class RestApi {
 public:
  /// `host` is where the server listens.
  RestApi(Runner& runner, TriggerService& triggers, WorkspaceSource open_workspace, std::string host);

  const std::string& token() const { return token_; }
  ServedReply answer(const ServedRequest& request) const;

 private:
  ServedReply dispatch(ApiCall call) const;
  std::optional<ServedReply> download(const std::string& path) const;

  Runner& runner_;
  TriggerService& triggers_;
  WorkspaceSource open_workspace_;
  std::string host_;
  std::string token_;
  std::vector<ApiRoute> routes_;
  mutable designer::Transfers transfers_;
};

}  // namespace millrace
