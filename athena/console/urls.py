from django.urls import path

from athena.console import views

app_name = "console"
urlpatterns = [
    path("sign-in/<str:secret>", views.sign_in, name="sign-in"),
    path("chat/", views.chat, name="chat"),
    path("chat/<str:slug>/", views.chat, name="chat"),
    path("chat/<str:slug>/state/", views.chat_state, name="chat-state"),
    path("prompt/<str:slug>/", views.prompt, name="prompt"),
    path("safety/", views.safety, name="safety"),
]
