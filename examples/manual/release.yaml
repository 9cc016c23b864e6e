# A release of the manual: 30 pages, outlined about ten minutes apart.
seed: release

arrivals:
  - { every: { exponential: { mean: 10m } }, count: 30, work: { workType: page } }

rules:
  - selector: { workstation: write }
    outcomes:
      - { duration: { lognormal: { median: 12m, p95: 30m } }, cost: 0.50 }
  - selector: { workstation: draw }
    choices:
      - { weight: 19, result: accepted, duration: { lognormal: { median: 8m, p95: 20m } }, cost: 0.80 }
      - { weight: 1, result: failed, duration: 2m, cost: 0.10 }
  - selector: { workstation: review }
    choices:
      - { weight: 7, result: accepted, duration: 3m, cost: 0.10 }
      - { weight: 3, result: rejected, duration: 4m, cost: 0.15 }
