from django.urls import path, re_path

from athena.console import forgetting, views

app_name = "console"
urlpatterns = [
    path("sign-in/<str:secret>", views.sign_in, name="sign-in"),
    path("chat/", views.chat, name="chat"),
    path("chat/<str:slug>/", views.chat, name="chat"),
    path("chat/<str:slug>/state/", views.chat_state, name="chat-state"),
    path("prompt/<str:slug>/", views.prompt, name="prompt"),
    re_path(r"^forget/(?P<what>message|channel|person|memory)/(?P<pk>[0-9]{1,18})/$", forgetting.forget, name="forget"),
    path("control/<str:slug>/", views.control, name="control"),
    path("safety/", views.safety, name="safety"),
]
