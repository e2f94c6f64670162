"""The qualities of service in use."""

from rclpy.qos import DurabilityPolicy, QoSProfile

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NEWEST = QoSProfile(depth=1)
# With the usual depth of 10, DDS would drop the requests of a burst, unanswered.
REQUESTS = QoSProfile(depth=1000)
