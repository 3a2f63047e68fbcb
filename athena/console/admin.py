"""Tables of the whole installation are admin pages. What belongs to one persona has pages of its own, in urls.py."""

from django.contrib import admin
from django.contrib.auth.models import Group, User

from athena.console.connect.endpoints import EndpointAdmin, RouteAdmin
from athena.console.connect.tokens import TokenAdmin
from athena.console.settings.operators import OperatorAdmin
from athena.llm.models import Endpoint, Route
from channels_app.models import Token

admin.site.unregister([Group, User])
admin.site.register(Endpoint, EndpointAdmin)
admin.site.register(Route, RouteAdmin)
admin.site.register(Token, TokenAdmin)
admin.site.register(User, OperatorAdmin)
