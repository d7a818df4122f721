memory       = "256Mi"
greeter_port = 8080
