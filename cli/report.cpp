#include <unistd.h>

#include <memory>

#include "cli/command.hpp"
#include "cli/publication_options.hpp"
#include "sweeps/rendering.hpp"

namespace slipway::cli {

Command report_command() {
  const auto options = std::make_shared<sweeps::RenderOptions>();
  Command command{"report",
                  "Render a run or a sweep again, merge shards, or compare two runs",
                  {{"FOLDER", "", "The folders of runs or sweeps",
                    [options](const auto& value) { options->folders.emplace_back(value); },
                    Option::Form::repeatable, true},
                   {"--complete", "", "Fail if shards are missing, even when only one is given",
                    [options](const auto&) { options->complete = true; }, Option::Form::flag}},
                  [options] {
                    options->bars = ::isatty(STDOUT_FILENO) != 0;
                    options->colour = reports::wants_colour(STDOUT_FILENO);
                    reports::Progress progress;
                    const sweeps::SweepOutcome outcome = sweeps::render_folders(*options, progress);
                    print(outcome.text);
                    return outcome.succeeded ? 0 : 1;
                  },
                  {"shard1 shard2 --out whole", "results --out comment --max-bytes 65000",
                   "RUN_FOLDER OTHER_RUN_FOLDER"}};
  add_publication_options(command, options->publication,
                          "Where to write (default: a single folder itself, else slipway-out)");
  return command;
}

}  // namespace slipway::cli
