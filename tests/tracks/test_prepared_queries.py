from django.forms.models import model_to_dict

from tracks.models import Track
from tracks.prepared import prepared


def test_a_prepared_query_gives_what_the_orm_gives_for_each_set_of_arguments(cast, django_assert_num_queries):
    def tracks(slug, campaign):
        return Track.objects.select_related("campaign", "collection").filter(campaign=campaign, listed=False, slug=slug)

    query, expected = prepared(tracks), tracks("trees", cast.campaign.pk).get()
    assert query("100%s", cast.campaign.pk) == query("trees", 0) == []
    with django_assert_num_queries(1):
        found = query.first("trees", cast.campaign.pk)
        assert (found.campaign.title, found.collection, found.listed) == ("Forest campaign", None, False)
    assert model_to_dict(found) == model_to_dict(expected)
