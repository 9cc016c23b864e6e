# A week of the infinite-you Factory. The durations and prices are guesses: replace them with your own.
#   factory-emulator run path/to/infinite-you/factory --scenario infinite-you-week.yaml
seed: week-one
until: 7d # also turns on the cleaner's hourly schedule

arrivals:
  - { every: { exponential: { mean: 4h } }, work: { workType: thoughts } }

rules:
  - selector: { workstation: ideafy }
    outcomes:
      - duration: { lognormal: { median: 5m, p95: 12m } }
        cost: 0.60
        submit:
          works: [{ name: "idea-{n}", workTypeName: idea, count: { min: 3, max: 8 } }]
  - selector: { workstation: plan }
    outcomes: [{ duration: { lognormal: { median: 6m, p95: 15m } }, cost: 0.50 }]
  - selector: { workstation: setup-workspace }
    outcomes: [{ duration: { uniform: { min: 2s, max: 10s } } }]
  - selector: { workstation: process }
    choices:
      - { weight: 6, result: accepted, duration: { lognormal: { median: 20m, p95: 1h } }, cost: 2.00 }
      - { weight: 4, result: continued, duration: { lognormal: { median: 25m, p95: 1h } }, cost: 2.50 }
  - selector: { workstation: review }
    choices:
      - { weight: 7, result: accepted, duration: { lognormal: { median: 6m, p95: 20m } }, cost: 0.40 }
      - { weight: 3, result: rejected, duration: { lognormal: { median: 8m, p95: 20m } }, cost: 0.50 }
  - selector: { workstation: cleaner }
    outcomes: [{ duration: 3m, cost: 0.20 }]

expect: { status: horizon, stranded: 0 }
