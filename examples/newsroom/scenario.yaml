# One morning in the newsroom. The same seed always gives the same run.
schemaVersion: factory-emulator-scenario/v2
seed: budget-day

initialSubmissions:
  works:
    - { name: budget-vote, workType: story }
    - { name: budget-analysis, workType: story }
    - { name: weather, workType: story }
    - { name: mayor-rumour, workType: story }
    - { name: mayor-reaction, workType: story }
  relations: # a follow-up waits until its story is published, and is spiked with it
    - { type: DEPENDS_ON, sourceWorkName: budget-analysis, targetWorkName: budget-vote, requiredState: published }
    - { type: DEPENDS_ON, sourceWorkName: mayor-reaction, targetWorkName: mayor-rumour, requiredState: published }

# What the agents do. The first rule that matches a dispatch decides it.
rules:
  - selector: { workstation: write }
    outcomes:
      - { duration: { lognormal: { median: 12m, p95: 25m } }, cost: 0.60 } # a story's first draft
      - { duration: 5m, cost: 0.25 } # the last outcome repeats: every rewrite

  - selector: { workstation: review, input: { name: mayor-rumour } }
    outcomes:
      - { result: rejected, duration: 3m, cost: 0.10, feedback: needs a second source }

  - selector: { workstation: review }
    choices: # one is drawn for each review
      - { weight: 7, result: accepted, duration: 4m, cost: 0.15 }
      - { weight: 3, result: rejected, duration: 6m, cost: 0.20, feedback: the lead is buried }
