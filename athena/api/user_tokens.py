"""Tokens that a front end hands to its users' browsers."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from athena.api.access import access_of
from athena.api.parsers import validated
from athena.api.serializers import Serializer
from channels_app import tokens
from channels_app.keys import MAX_ID
from channels_app.models import Token

USUAL_SECONDS, MOST_SECONDS = 3600, 24 * 3600


class UserTokenWish(Serializer):
    user = serializers.CharField(max_length=MAX_ID, help_text="The front end's id for them, as in `user` on /v1.")
    persona = serializers.CharField(default=None, help_text="Her slug. Without it, all that the maker reaches.")
    seconds = serializers.IntegerField(min_value=1, max_value=MOST_SECONDS, default=USUAL_SECONDS)


class IssuedUserToken(Serializer):
    token = serializers.CharField()
    user = serializers.CharField()
    expires_at = serializers.DateTimeField()


class UserTokens(APIView):
    scopes = (Token.Scope.CLIENT,)

    @extend_schema(request=UserTokenWish, responses={201: IssuedUserToken})
    def post(self, request: Request) -> Response:
        """Make a short-lived token that reaches only one user's private chats. It takes a `client` token."""
        wish = validated(UserTokenWish, request.data)
        secret, made = tokens.issue_for_user(access_of(request), slug=wish.pop("persona"), **wish)
        return Response(IssuedUserToken({"token": secret, "user": made.user, "expires_at": made.expires_at}).data, 201)
