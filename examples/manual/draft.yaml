# A product manual: each page is written, gets a figure drawn and reviewed, and is laid out with it.
# This first draft has three faults, which docs/guide.md finds. factory.yaml is the mended Factory.
name: manual

workTypes:
  - name: page
    states:
      - { name: outlined, type: INITIAL }
      - { name: written, type: PROCESSING }
      - { name: published, type: TERMINAL }
      - { name: failed, type: FAILED }
  - name: figure
    states:
      - { name: requested, type: INITIAL }
      - { name: drawn, type: PROCESSING }
      - { name: approved, type: PROCESSING }
      - { name: placed, type: TERMINAL }
      - { name: failed, type: FAILED }

resources:
  - { name: agents, capacity: 2 }

workers:
  - { name: writer, type: AGENT_WORKER }
  - { name: illustrator, type: AGENT_WORKER }
  - { name: editor, type: AGENT_WORKER }

workstations:
  - name: write
    worker: writer
    resources: [{ name: agents, capacity: 1 }]
    inputs: [{ workType: page, state: outlined }]
    outputs: [{ workType: page, state: written }, { workType: figure, state: requested }]

  - name: draw
    worker: illustrator
    resources: [{ name: agents, capacity: 1 }]
    inputs: [{ workType: figure, state: requested }]
    outputs: [{ workType: figure, state: drawn }]

  - name: review
    worker: editor
    resources: [{ name: agents, capacity: 1 }]
    inputs: [{ workType: figure, state: drawn }]
    outputs: [{ workType: figure, state: approved }]
    onRejection: [{ workType: figure, state: requested }]

  - name: lay-out
    type: LOGICAL_MOVE
    inputs:
      - { workType: page, state: written }
      - { workType: figure, state: approved }
    outputs: [{ workType: page, state: published }, { workType: figure, state: placed }]
