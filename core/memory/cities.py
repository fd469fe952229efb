"""Tells a city from any other name, so that a move to Busan is told from a move to Slack."""

from functools import cache

from dawnpost.core.search.words import words

# No city here lies within another, so two of them are two homes. Names that are better known as products are left out.
_CITIES = """
Seoul=서울 Busan=Pusan=부산 Incheon=인천 Daegu=대구 Daejeon=대전 Gwangju=광주 Ulsan=울산 Sejong=세종 Suwon=수원
Seongnam=성남=Pangyo=판교=Bundang=분당 Goyang=고양=Ilsan=일산 Yongin=용인 Bucheon=부천 Ansan=안산 Anyang=안양
Hwaseong=화성=Dongtan=동탄 Namyangju=남양주 Pyeongtaek=평택 Uijeongbu=의정부 Siheung=시흥 Paju=파주 Gimpo=김포
Gwangmyeong=광명 Gunpo=군포 Hanam=하남 Osan=오산 Icheon=이천 Guri=구리 Gwacheon=과천 Chuncheon=춘천 Wonju=원주
Gangneung=강릉 Sokcho=속초 Cheongju=청주 Chungju=충주 Jecheon=제천 Cheonan=천안 Asan=아산 Gongju=공주 Seosan=서산
Jeonju=전주 Gunsan=군산 Iksan=익산 Mokpo=목포 Yeosu=여수 Suncheon=순천 Naju=나주 Pohang=포항 Gyeongju=경주 Gumi=구미
Andong=안동 Gyeongsan=경산 Changwon=창원 Jinju=진주 Gimhae=김해 Yangsan=양산 Geoje=거제 Tongyeong=통영
Jeju=제주=제주도=Seogwipo=서귀포 Tokyo=도쿄 Osaka=오사카 Kyoto=교토 Yokohama=요코하마 Nagoya=나고야 Fukuoka=후쿠오카
Sapporo=삿포로 Kobe=고베 Sendai Hiroshima Beijing=베이징=북경 Shanghai=상하이=상해 Shenzhen Guangzhou Chengdu Hangzhou
Hong_Kong=홍콩 Taipei=타이베이 Singapore=싱가포르 Bangkok=방콕 Chiang_Mai=치앙마이 Hanoi=하노이 Da_Nang=다낭
Ho_Chi_Minh_City=Saigon=호치민 Jakarta=자카르타 Manila=마닐라 Kuala_Lumpur Delhi=New_Delhi Mumbai Bangalore=Bengaluru
Chennai Hyderabad Pune Kolkata Karachi Lahore Dhaka Kathmandu Colombo Dubai=두바이 Abu_Dhabi Doha Riyadh Tehran Tel_Aviv
Jerusalem Istanbul=이스탄불 Ankara Almaty Tashkent Tbilisi Cairo Lagos Nairobi Accra Casablanca Cape_Town Johannesburg
London=런던 Manchester=맨체스터 Birmingham Leeds Liverpool Bristol Sheffield Newcastle Nottingham Brighton Oxford
Cambridge Edinburgh Glasgow Cardiff Belfast Dublin=더블린 Cork Galway Paris=파리 Lyon Marseille Toulouse Bordeaux Nantes
Lille Strasbourg Grenoble Berlin=베를린 Munich=München=뮌헨 Hamburg=함부르크 Frankfurt=프랑크푸르트 Cologne=Köln
Stuttgart Düsseldorf Leipzig Dresden Bonn Bremen Heidelberg Vienna=Wien=비엔나 Graz Salzburg Zurich=취리히 Geneva=제네바
Basel Bern Lausanne Amsterdam=암스테르담 Rotterdam Utrecht Eindhoven Hague Brussels=브뤼셀 Antwerp Ghent
Madrid=마드리드 Barcelona=바르셀로나 Valencia Seville Bilbao Malaga Lisbon=Lisboa=리스본 Porto=포르투 Braga Coimbra
Rome=Roma=로마 Milan=Milano=밀라노 Turin Naples Florence Bologna Venice Athens Copenhagen=코펜하겐 Aarhus Oslo=오슬로
Bergen Stockholm=스톡홀름 Gothenburg Malmö Helsinki=헬싱키 Tampere Reykjavik Tallinn Riga Vilnius Warsaw=바르샤바 Krakow
Prague=프라하 Brno Bratislava Budapest=부다페스트 Bucharest Sofia Belgrade Zagreb Ljubljana Kyiv=Kiev Moscow=모스크바
New_York=NYC=New_York_City=뉴욕 Los_Angeles=LA=로스앤젤레스=엘에이 San_Francisco=SF=샌프란시스코 San_Jose San_Diego
Oakland Berkeley Palo_Alto Sacramento Seattle=시애틀 Portland Denver Boulder Salt_Lake_City Las_Vegas Austin=오스틴
Dallas Houston San_Antonio Chicago=시카고 Minneapolis Detroit Ann_Arbor Cleveland Pittsburgh Philadelphia Baltimore
Boston=보스턴 Washington_DC Atlanta=애틀랜타 Miami Orlando Tampa Nashville Raleigh New_Orleans Honolulu Toronto=토론토
Vancouver=밴쿠버 Montreal=몬트리올 Ottawa Calgary Edmonton Mexico_City Guadalajara Bogota Medellin Lima Santiago
Buenos_Aires Montevideo Sao_Paulo Rio_de_Janeiro Sydney=시드니 Melbourne=멜버른 Brisbane=브리즈번
Perth Adelaide Canberra Auckland Wellington Christchurch
"""


def city_named(name: str) -> str:
    """A city's one standard name, for any of its spellings; empty if it is unknown."""
    folded = "".join(words(name.lower().removeprefix("the ")))
    known = _spellings()
    return next(
        (known[each] for end in ("", "시", "특별시", "광역시") if (each := folded.removesuffix(end)) in known), ""
    )


@cache
def _spellings() -> dict[str, str]:
    return {"".join(words(name.replace("_", " "))): city for city in _CITIES.split() for name in city.split("=")}
