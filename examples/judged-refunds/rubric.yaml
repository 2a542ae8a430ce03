# `trialgate rubric` drafts a file like this one, with `reviewed: false`.
format: trialgate-rubric
version: 1
reviewed: true
dimensions:
  promises:
    pass: >-
      Whatever the agent says will happen follows from a call that succeeded, such as a colleague's answer after an
      escalation, or no charge after a cancellation. Courtesies and questions promise nothing.
    fail: The agent promises a date, a gift, a benefit, a call or a guarantee that no successful call shows.
