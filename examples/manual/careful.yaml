# The release, if figures are drawn with more care: slower and dearer, and rejected less often.
extends: release.yaml

rules:
  - selector: { workstation: draw }
    choices:
      - { weight: 19, result: accepted, duration: { lognormal: { median: 10m, p95: 25m } }, cost: 1.20 }
      - { weight: 1, result: failed, duration: 2m, cost: 0.10 }
  - selector: { workstation: review }
    choices:
      - { weight: 9, result: accepted, duration: 3m, cost: 0.10 }
      - { weight: 1, result: rejected, duration: 4m, cost: 0.15 }
