from celery import Celery

app = Celery("athena")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # `current_app` is per thread; every thread must find this one
