// What the sentences of a region's rules are about, and the works that they compare.
#pragma once

#include "engine/rules/rules.h"

namespace jitgate {

// "The loop at 20 (98% of samples)"
std::string loop_subject(const Analysis& analysis, int loop);

// The same for a loop of either side. Lines and labels are the diff's, so one that only the base has is "The former
// loop at ...".
std::string loop_subject(const Scene& scene, Side side, int loop);

// The callee that has the loop: "`Parser.Scan`"
std::string owner_text(const Work& work);

// The loop's subject, or "The loop in `Parser.Scan`"
std::string work_subject(const Body& body, const Work& work);

// The diff's heaviest loop, or "The method".
std::string region_subject(const Scene& scene);

// The work's first or hottest instructions, or the call that leads to it.
std::vector<int> work_marks(const Body& body, const Work& work);

// The loops whose width and stride stand for the sides': the heaviest, unless the other side has one as wide.
std::optional<Both<Portion::Counted>> kernels_of(const Scene& scene);

// Of the region's change, what comes from a kernel's taking `factor` times as many iterations.
double cycles_of_more_turns(const Scene& scene, const Both<Portion::Counted>& kernels, double factor);

// Of the region's change, what is in blocks that are guessed to run seldom.
double change_on_rare_paths(const Scene& scene);

// A factor as the size of an observation.
int64_t size_of_factor(double factor);

}  // namespace jitgate
