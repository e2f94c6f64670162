"""What a request and a plan are, the interface that planners share, and the planners."""
