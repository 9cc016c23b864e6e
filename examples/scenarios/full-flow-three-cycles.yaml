# One project through the packaged full-flow Factory: it continues twice, and completes in its third cycle.
#   factory-emulator run path/to/full-flow --scenario full-flow-three-cycles.yaml
seed: three-cycles
initialSubmissions: [{ name: storefront, workType: project }]

rules:
  # Each cycle plans a few tasks, and a control Work that waits until they are all merged.
  - selector: { workstation: assess-project }
    outcomes:
      - duration: 8m
        spawn:
          works:
            - { name: "task-{n}", workTypeName: delivery-task, count: { min: 2, max: 4 } }
            - { name: "{lead}", workTypeName: cycle-control }
          relations:
            - { type: DEPENDS_ON, sourceWorkName: "{lead}", targetWorkName: "task-{n}", requiredState: merged }
  # Every cycle has a new control Work. They share their parent, and so this one sequence.
  - selector: { workstation: decide-next-cycle }
    cursor: { scope: parent }
    outcomes: [{ label: continue }, { label: continue }, { label: complete }]
  - selector: { workstation: implement-task }
    outcomes: [{ duration: { lognormal: { median: 25m, p95: 1h } } }]
  - selector: { workstation: review-task }
    choices:
      - { weight: 4, result: accepted, duration: 5m }
      - { weight: 1, result: rejected, duration: 7m, feedback: tests are missing }

unmatched: { behavior: outcome, outcome: { duration: 2m } }

expect: { status: finished, places: { "project:complete": 1 } }
