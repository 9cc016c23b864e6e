# A story is written, reviewed and published. Writers and editors share one model quota.
name: newsroom

workTypes:
  - name: story
    states:
      - { name: assigned, type: INITIAL }
      - { name: drafted, type: PROCESSING }
      - { name: published, type: TERMINAL }
      - { name: spiked, type: FAILED } # where any outcome without a route of its own ends

resources:
  - { name: model, capacity: 2 }

workers:
  - { name: writer, type: AGENT_WORKER }
  - { name: editor, type: AGENT_WORKER }

workstations:
  - name: write
    worker: writer
    resources: [{ name: model, capacity: 1 }]
    inputs: [{ workType: story, state: assigned }]
    outputs: [{ workType: story, state: drafted }]

  - name: review
    worker: editor
    resources: [{ name: model, capacity: 1 }]
    inputs: [{ workType: story, state: drafted }]
    outputs: [{ workType: story, state: published }]
    onRejection: [{ workType: story, state: assigned }] # the review loop

  # The loop's breaker. A logical move outranks a worker, so a fourth draft never starts.
  - name: spike
    type: LOGICAL_MOVE
    guards: [{ type: VISIT_COUNT, workstation: review, maxVisits: 3 }]
    inputs: [{ workType: story, state: assigned }]
    outputs: [{ workType: story, state: spiked }]
