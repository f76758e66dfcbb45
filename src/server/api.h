#pragma once

#include <string>
#include <vector>

#include "server/routes.h"

namespace millrace {

/// Data Factory's and Synapse's REST API over one factory, for those who have its token.
class RestApi {
 public:
  /// `host` is where the server listens.
  RestApi(Runner& runner, TriggerService& triggers, WorkspaceSource open_workspace, std::string host);

  const std::string& token() const { return token_; }
  ServedReply answer(const ServedRequest& request) const;

 private:
  ServedReply dispatch(const ServedRequest& request, ApiCall call) const;

  Runner& runner_;
  TriggerService& triggers_;
  WorkspaceSource open_workspace_;
  std::string host_;
  std::string token_;
  std::vector<ApiRoute> routes_;
};

}  // namespace millrace
