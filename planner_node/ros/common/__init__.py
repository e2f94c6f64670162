"""What all of the nodes use: messages, parameters, the log, TF, and running as a process."""
