#include "ops/needs.hpp"

#include <algorithm>

namespace augmill {

namespace {

// Returns how many partners the steps may take.
std::int64_t gather_needs(const std::vector<Step>& steps, PipelineNeeds& all) {
  std::int64_t partners = 0;
  for (const Step& step : steps) {
    if (step.options.p == 0) continue;
    const Needs needs = step.op->needs();
    for (const NameList* names : {&step.options.if_class, &step.options.unless_class,
                                  needs.pasteable != nullptr ? &needs.pasteable->classes : &step.options.if_class})
      for (const std::string& name : *names) all.class_names.emplace(name, step.pointer);
    if (needs.pasteable != nullptr) all.pasted.emplace(*needs.pasteable, step.pointer);
    if (needs.objects && all.keeping_step.empty()) all.keeping_step = step.pointer;
    if (needs.partners > 0 && !all.mixes()) all.mixing_step = step.pointer;
    if (needs.partners > 0) partners += needs.partners * (1 + gather_needs(*needs.partner_steps, all));
    if (const auto* children = step.op->children()) partners += gather_needs(*children, all);
  }
  return std::min<std::int64_t>(partners, max_partners + 1);
}

}  // namespace

PipelineNeeds needs_of(const Pipeline* pipeline) {
  PipelineNeeds needs;
  if (pipeline != nullptr)
    needs.partners = gather_needs(pipeline->preprocess, needs) + gather_needs(pipeline->steps, needs);
  return needs;
}

}  // namespace augmill
