memory       = "256MB"
greeter_port = 80800
