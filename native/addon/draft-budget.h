// Keeps account of the time that drafts save, and pauses them while that is negative.
#pragma once

#include <algorithm>

namespace headroom {

// With the token before them that is eight, the most that GPUs multiply with their fast small-batch kernels.
constexpr int maxDraftTokens = 7;
// A draft is what followed an earlier occurrence of this many tokens.
constexpr int draftMatchTokens = 3;

class DraftBudget {
  public:
    // A long draft is earned by one that was all right.
    int allowedTokens() const {
        if (plainStepMs == 0 || creditSteps < 0) {
            return 0;
        }
        return wasAllRight ? maxDraftTokens : shortDraftTokens;
    }

    void recordStep(int drafted, int accepted, double ms) {
        if (drafted == 0) {
            plainStepMs = plainStepMs == 0 ? ms : 0.75 * plainStepMs + 0.25 * ms;
            creditSteps += allowedLoss;
        } else {
            // A step that took longer than its tokens one by one met something else, such as a shader being compiled.
            creditSteps += 1 + accepted - std::min(1.0 + drafted, ms / plainStepMs);
        }
        creditSteps = std::min(creditSteps, maxCreditSteps);
        wasAllRight = drafted > 0 && accepted == drafted;
    }

  private:
    static constexpr int shortDraftTokens = 3;
    // The share of the time that failed drafts may waste.
    static constexpr double allowedLoss = 0.01;
    // The most that good drafts can save up for bad ones, in plain steps.
    static constexpr double maxCreditSteps = 8;

    double plainStepMs = 0;
    double creditSteps = 0;
    bool wasAllRight = false;
};

} // namespace headroom
