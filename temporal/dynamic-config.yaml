# Read by the embedded server and mounted into the one in docker-compose.yml.

# Hand an activity straight back to the worker that scheduled it, skipping the task queue.
system.enableActivityEagerExecution:
  - value: true

# The stock limit of 20 polls a second makes every step of a run wait its turn.
history.transferProcessorMaxPollRPS:
  - value: 1000
history.transferProcessorMaxPollHostRPS:
  - value: 10000

# No timer fires sooner than this. The stock second would delay the retry of a dead worker's activities.
history.timerProcessorMaxTimeShift:
  - value: 200ms

# The update check reports the cluster's identity and versions to temporal.io.
frontend.enableServerVersionCheck:
  - value: false
