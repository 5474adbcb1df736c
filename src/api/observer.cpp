#include "api/observer.h"

#include "api/run.h"
#include "spirv/binary/decoder.h"
#include "spirv/binary/reader.h"
#include "spirv/binary/writer.h"
#include "spirv/interface/live_inputs.h"
#include "spirv/ir/print.h"

namespace whittle::api {
namespace {

size_t count_instructions(std::span<const uint32_t> words) {
  using spirv::Op;
  size_t count = 0;
  bool is_in_function = false;
  for (size_t at = spirv::kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
    const auto op = static_cast<Op>(words[at] & spv::OpCodeMask);
    is_in_function |= op == Op::Function;
    count += is_in_function && op != Op::Line && op != Op::NoLine ? 1 : 0;
    is_in_function &= op != Op::FunctionEnd;
  }
  return count;
}

}  // namespace

Analysis live_input_analysis(std::unordered_set<uint32_t>* locations,
                             std::unordered_set<uint32_t>* built_ins) {
  return [=](spirv::Module& module) {
    const spirv::LiveInputs live = spirv::find_live_inputs(module);
    locations->insert(live.locations.begin(), live.locations.end());
    built_ins->insert(live.built_ins.begin(), live.built_ins.end());
  };
}

std::string code_of(std::string_view binary, const Request& request) {
  spirv::ReadOptions reading = request.reading;
  try {
    return spirv::with_enough_room([&](uint32_t least_room) {
      reading.least_room = least_room;
      return spirv::print_module(*spirv::read_module(binary, reading));
    });
  } catch (const Error& error) {
    return error.what();
  }
}

Observer::Observer(const Watch& watch, Findings& findings, const spirv::Recipe& recipe)
    : watch_(watch), findings_(findings), recipe_(recipe) {
  if (watch.keeps_remarks || watch.list_ir || watch.reports_times) {
    spirv::Settings& settings = traced_recipe_.emplace(recipe).settings;
    if (watch.list_ir) {
      settings.on_stage = [this](std::string_view stage, const std::string& text) {
        if (is_new_listing()) watch_.list_ir(stage, text);
      };
    }
    if (watch.reports_times) settings.stopwatch = &times_.emplace().stopwatch();
    if (watch.keeps_remarks) {
      settings.on_remark = [&findings](const spirv::Remark& remark) {
        findings.remarks.push_back(remark);
      };
    }
  }
  if (watch.measures) start_seconds_ = thread_seconds();
}

void Observer::after_validation() {
  if (!times_) return;
  times_->add_row("validate");
  times_->restart();
}

void Observer::start_again() {
  findings_.remarks.clear();
  listings_ = 0;
  if (times_) times_->add_row("out of room");
}

bool Observer::is_new_listing() {
  if (++listings_ <= listings_sent_) return false;
  listings_sent_ = listings_;
  return true;
}

void Observer::after(const spirv::Step* step, spirv::Module& module) {
  const std::vector<spirv::Step>& steps = recipe().steps;
  const size_t steps_done = step != nullptr ? step - steps.data() + 1 : 0;
  end_stage(step != nullptr ? step->pass->name : "read", /*is_input=*/step == nullptr, module);
  for (const ScheduledAnalysis& analysis : watch_.analyses) {
    if (analysis.steps_before != steps_done) continue;
    analysis.run(module);
    end_stage(analysis.name, /*is_input=*/false, module);
  }
}

void Observer::end_stage(std::string_view stage, bool is_input, const spirv::Module& module) {
  if (times_) times_->add_row(stage);
  const double paused_at = watch_.measures ? thread_seconds() : 0;

  const bool validates = watch_.validate && !is_input;
  if (watch_.list_binary || validates) {
    const std::vector<uint32_t> words = spirv::write_snapshot(module);
    if (watch_.list_binary && is_new_listing()) watch_.list_binary(stage, words);
    if (validates) watch_.validate(words, "not valid after " + std::string(stage));
  }

  if (watch_.measures) start_seconds_ += thread_seconds() - paused_at;
  if (times_) times_->restart();
}

void Observer::finish(std::string_view input, std::span<const uint32_t> output) {
  if (watch_.measures) findings_.cpu_seconds = thread_seconds() - start_seconds_;
  if (times_) {
    times_->add_row("write");
    findings_.time_report = times_->text();
  }
  findings_.before.bytes = input.size();
  findings_.after.bytes = output.size_bytes();
  if (watch_.measures) {
    findings_.before.instructions = count_instructions(host_words(input));
    findings_.after.instructions = count_instructions(output);
  }
}

}  // namespace whittle::api
